"""The dual simplex method for a small tour, with the whole inverse of the basis in memory.

With a few hundred rows, a pivot then takes microseconds, steepest edges are exact (Forrest and
Goldfarb, 1992), and a branch is a copy. Each row reads `terms - slack = least`, so its dual is its
slack's reduced cost. Rounding errors are never mended: they can only weaken the bound, which
`branching.pyx` works out from the duals in integers.
"""

from libc.math cimport INFINITY, fabs

cdef double ZERO = 1e-11  # A smaller entry of the inverse is a rounding error.
cdef double FEASIBLE = 1e-7
cdef double LEAST_PIVOT = 1e-7
cdef double DUAL_TOLERANCE = 0.05  # Costs are in ticks, of which a tour has about 2**44.


cdef void start_program(DenseProgram* lp, int size) noexcept nogil:
    """Make the rows of the nodes. There is no edge yet."""
    cdef Constraint degree
    lp.size, lp.bound, lp.steps, degree.least = size, 0, 0, 2
    for _ in range(size):
        add_row(lp, &degree, 0)


cdef void add_edge(DenseProgram* lp, int a, int b, double cost, bint is_pin) noexcept nogil:
    """It starts at whichever of its bounds keeps the duals feasible."""
    cdef Variable edge = Variable(a, b, NOT_BASIC, cost, cost, 0, is_pin, 1)
    cdef int row, factor, number = lp.variables.size()
    for row in range(<int>lp.rows.size()):
        factor = row == a or row == b if row < lp.size else crossings(&lp.rows[row], a, b)
        if factor:
            lp.rows[row].terms.push_back(Term(number, factor))
            edge.reduced -= factor * lp.variables[lp.rows[row].slack].reduced
    lp.variables.push_back(edge)
    lp.steps += lp.rows.size()
    if is_pin or edge.reduced < 0:
        find_column(lp, number)
        move(lp, number, 1)


cdef void add_cut(DenseProgram* lp, const Constraint* cut) noexcept nogil:
    cdef Constraint row = cut[0]
    cdef int number, factor
    for number in range(<int>lp.variables.size()):
        if lp.variables[number].a != SLACK:
            factor = crossings(cut, lp.variables[number].a, lp.variables[number].b)
            if factor:
                row.terms.push_back(Term(number, factor))
    add_row(lp, &row, INFINITY)


cdef void add_row(DenseProgram* lp, const Constraint* row, double most_slack) noexcept nogil:
    """Its slack joins the basis."""
    cdef int count = lp.rows.size(), at
    cdef vector[double] last = vector[double](count + 1)
    cdef double slack = -row.least, norm = 0
    cdef Variable* edge
    for at in range(count):
        lp.inverse[at].push_back(0)
    for at in range(<int>row.terms.size()):
        edge = &lp.variables[row.terms[at].variable]
        slack += row.terms[at].factor * edge.value
        if edge.position != NOT_BASIC:
            subtract(last.data(), -row.terms[at].factor, lp.inverse[edge.position].data(), count)
            lp.steps += count // 8
    last[count] = -1
    for at in range(count + 1):
        norm += last[at] * last[at]
    lp.inverse.push_back(last)
    lp.norms.push_back(norm)
    lp.basis.push_back(lp.variables.size())
    lp.rows.push_back(row[0])
    lp.rows[count].slack = lp.variables.size()
    lp.rows[count].terms.push_back(Term(lp.variables.size(), -1))
    lp.variables.push_back(Variable(SLACK, count, count, 0, 0, slack, 0, most_slack))
    lp.steps += lp.variables.size()


cdef void drop_unused(DenseProgram* lp) noexcept nogil:
    """Take out the cuts whose slacks are basic, and the edges that are held at 0."""
    cdef int row, at, kept = 0
    cdef Variable* one
    cdef vector[Term]* terms
    cdef vector[int] numbers = vector[int](lp.variables.size(), -1)
    for row in range(<int>lp.rows.size() - 1, lp.size - 1, -1):
        if lp.variables[lp.rows[row].slack].position != NOT_BASIC:
            drop_row(lp, row)
    for at in range(<int>lp.variables.size()):
        one = &lp.variables[at]
        if one.upper > 0 or one.position != NOT_BASIC or (one.a == SLACK and one.b < lp.size):
            lp.variables[kept], numbers[at] = one[0], kept
            kept += 1
    lp.variables.resize(kept)
    for row in range(<int>lp.rows.size()):
        lp.basis[row], lp.rows[row].slack = numbers[lp.basis[row]], numbers[lp.rows[row].slack]
        terms, kept = &lp.rows[row].terms, 0
        for at in range(<int>terms.size()):
            terms[0][kept] = Term(numbers[terms[0][at].variable], terms[0][at].factor)
            kept += terms[0][kept].variable >= 0
        terms.resize(kept)
        lp.steps += kept


cdef void drop_row(DenseProgram* lp, int row) noexcept nogil:
    """The last row takes its place, and the last position that of its slack."""
    cdef Variable* slack = &lp.variables[lp.rows[row].slack]
    cdef int last = lp.rows.size() - 1, position = slack.position, at
    lp.inverse[position].swap(lp.inverse[last])
    lp.basis[position], lp.norms[position] = lp.basis[last], lp.norms[last]
    lp.variables[lp.basis[position]].position = position
    lp.rows[row] = lp.rows[last]
    lp.variables[lp.rows[row].slack].b = row
    slack.position, slack.upper = NOT_BASIC, 0
    for at in range(last):
        lp.inverse[at][row] = lp.inverse[at][last]
        lp.inverse[at].pop_back()
    lp.inverse.pop_back()
    lp.basis.pop_back()
    lp.norms.pop_back()
    lp.rows.pop_back()


cdef bint optimise(DenseProgram* lp, double limit, int pivots) noexcept nogil:
    """Return true at an optimum, and false once the objective or the pivots reach their limit.

    If there is no solution, the duals follow their ray past the limit. No pivot may follow that.
    """
    cdef int position, entering, at
    cdef Variable* leaving
    cdef double excess, step
    lp.objective = 0
    for at in range(<int>lp.variables.size()):
        lp.objective += lp.variables[at].cost * lp.variables[at].value
    while lp.objective < limit and pivots > 0:
        pivots -= 1
        position = choose_leaving(lp)
        if position == NOT_BASIC:
            return True
        leaving = &lp.variables[lp.basis[position]]
        excess = leaving.value - min(max(leaving.value, leaving.lower), leaving.upper)
        find_row(lp, position)
        entering = choose_entering(lp, 1 if excess > 0 else -1)
        if entering < 0:
            step = 2 * (limit - lp.objective) / excess
        else:
            step = lp.variables[entering].reduced / lp.pivot_row[entering]
        lp.objective += step * excess
        for at in range(<int>lp.variables.size()):
            lp.variables[at].reduced -= step * lp.pivot_row[at]
        if entering < 0:
            return False
        find_column(lp, entering)
        move(lp, entering, excess / lp.pivot_column[position])
        leaving.value = leaving.upper if excess > 0 else leaving.lower
        leaving.position, lp.variables[entering].position = NOT_BASIC, position
        lp.basis[position] = entering
        update_inverse(lp, position)
    return False


cdef int choose_leaving(DenseProgram* lp) noexcept nogil:
    cdef int position, best = NOT_BASIC
    cdef double excess, steepest = 0
    cdef Variable* one
    for position in range(<int>lp.basis.size()):
        one = &lp.variables[lp.basis[position]]
        excess = max(one.lower - one.value, one.value - one.upper)
        if excess > FEASIBLE and excess * excess > steepest * lp.norms[position]:
            best, steepest = position, excess * excess / lp.norms[position]
    return best


cdef int choose_entering(DenseProgram* lp, double sign) noexcept nogil:
    """Harris's ratio test: the largest pivot among the nearly least ratios, or -1 for none."""
    cdef int at, best = -1
    cdef double way, pivot, most = INFINITY, largest = 0
    cdef Variable* one
    cdef vector[int] eligible
    eligible.reserve(64)
    for at in range(<int>lp.variables.size()):
        if fabs(lp.pivot_row[at]) > LEAST_PIVOT:
            one = &lp.variables[at]
            way = 1 if one.value == one.lower else -1
            pivot = way * sign * lp.pivot_row[at]
            if pivot > 0 and one.position == NOT_BASIC and one.lower < one.upper:
                if way * one.reduced <= most * pivot:
                    most = min(most, (max(way * one.reduced, 0.0) + DUAL_TOLERANCE) / pivot)
                    eligible.push_back(at)
    for at in eligible:
        one, pivot = &lp.variables[at], fabs(lp.pivot_row[at])
        way = 1 if one.value == one.lower else -1
        if pivot > largest and way * one.reduced <= most * pivot:
            best, largest = at, pivot
    return best


cdef void find_row(DenseProgram* lp, int position) noexcept nogil:
    """Set `pivot_row` to this row of the inverse times the matrix."""
    cdef int row, at
    cdef double weight
    cdef const Term* terms
    lp.pivot_row.assign(lp.variables.size(), 0)
    for row in range(<int>lp.rows.size()):
        weight, terms = lp.inverse[position][row], lp.rows[row].terms.data()
        if fabs(weight) > ZERO:
            for at in range(<int>lp.rows[row].terms.size()):
                lp.pivot_row[terms[at].variable] += weight * terms[at].factor
    lp.steps += lp.variables.size()


cdef void find_column(DenseProgram* lp, int number) noexcept nogil:
    """Set `pivot_column` to the inverse times this variable's column."""
    cdef Variable* one = &lp.variables[number]
    cdef int count = lp.rows.size(), row, factor, at
    lp.pivot_column.resize(count)
    if one.a == SLACK:
        for at in range(count):
            lp.pivot_column[at] = -lp.inverse[at][one.b]
        return
    for at in range(count):
        lp.pivot_column[at] = lp.inverse[at][one.a] + lp.inverse[at][one.b]
    for row in range(lp.size, count):
        factor = crossings(&lp.rows[row], one.a, one.b)
        if factor:
            for at in range(count):
                lp.pivot_column[at] += factor * lp.inverse[at][row]
    lp.steps += count


cdef void move(DenseProgram* lp, int number, double amount) noexcept nogil:
    """Raise the variable of `pivot_column`, and let the basic ones follow."""
    cdef int position
    lp.variables[number].value += amount
    for position in range(<int>lp.basis.size()):
        lp.variables[lp.basis[position]].value -= amount * lp.pivot_column[position]


cdef void update_inverse(DenseProgram* lp, int position) noexcept nogil:
    """Where the pivot's row is sparse, only the columns that it fills are visited."""
    cdef int count = lp.rows.size(), at, other, filled = 0
    cdef double* chosen = lp.inverse[position].data()
    cdef double* row
    cdef double factor, product, norm = 0, scale = 1 / lp.pivot_column[position]
    cdef vector[int] columns = vector[int](count)
    for at in range(count):
        chosen[at] = chosen[at] * scale if fabs(chosen[at]) > ZERO else 0
        norm += chosen[at] * chosen[at]
        columns[filled] = at
        filled += chosen[at] != 0
    lp.norms[position] = norm
    for other in range(count):
        factor, row, product = lp.pivot_column[other], lp.inverse[other].data(), 0
        if other == position or fabs(factor) <= ZERO:
            continue
        if 3 * filled > count:
            subtract(row, factor, chosen, count)
            lp.norms[other] = squared_length(row, count)
        else:
            for at in range(filled):
                product += row[columns[at]] * chosen[columns[at]]
                row[columns[at]] -= factor * chosen[columns[at]]
            lp.norms[other] = max(lp.norms[other] + factor * (factor * norm - 2 * product), 1e-4)
        lp.steps += min(filled, count // 3) // 4


cdef inline double squared_length(const double* row, int count) noexcept nogil:
    """Eight sums side by side let the compiler use vector instructions."""
    cdef double[8] sums = [0, 0, 0, 0, 0, 0, 0, 0]
    cdef int block, at
    for block in range(count // 8):
        for at in range(8):
            sums[at] += row[8 * block + at] * row[8 * block + at]
    for at in range(count - count % 8, count):
        sums[0] += row[at] * row[at]
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]


cdef inline void subtract(double* row, double times, const double* other, int count) noexcept nogil:
    cdef int at
    for at in range(count):
        row[at] -= times * other[at]
